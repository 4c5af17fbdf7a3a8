nodebench_cli_test(PARALLEL test_report.py test_report_browser.py)
set_property(TEST cli.test_report cli.test_report_browser APPEND PROPERTY ENVIRONMENT
  CMAKE_COMMAND=${CMAKE_COMMAND})
