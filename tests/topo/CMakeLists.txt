nodebench_test(topo_test
  SOURCES live_test.cpp placement_property_test.cpp placement_test.cpp provenance_test.cpp
  LIBRARIES nodebench_topo)
add_executable(deny_numa deny_numa.cpp)
nodebench_cli_test(test_big_nodes.py test_launchers.py test_topologies.py)
nodebench_cli_test(test_numa_guest.py UNSANITIZED)
