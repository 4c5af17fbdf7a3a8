nodebench_cli_test(test_contract.py test_fleet.py test_hardware.py test_parts.py test_prometheus.py)
nodebench_cli_test(test_check.py ALONE)

if(NOT NODEBENCH_SANITIZE)
  add_executable(fleet_simulation ${PROJECT_SOURCE_DIR}/benchmarks/fleet_simulation.cpp)
  target_link_libraries(fleet_simulation PRIVATE nodebench_driver)
  nodebench_untimed(fleet_simulation)
  add_test(NAME fleet.simulation COMMAND fleet_simulation 20)
endif()
