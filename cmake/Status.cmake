# The table that ends the configure step.

# nodebench_status(PART on|off DETAIL): a row. DETAIL says where it comes from, or why it is off.
function(nodebench_status part state detail)
  string(SUBSTRING "${part}                " 0 16 part)
  string(SUBSTRING "${state}   " 0 5 state)
  set_property(GLOBAL APPEND_STRING PROPERTY nodebench_status "  ${part}${state}${detail}\n")
endfunction()

function(nodebench_print_status)
  get_property(rows GLOBAL PROPERTY nodebench_status)
  message(NOTICE
    "\nnodebench ${PROJECT_VERSION}, ${CMAKE_BUILD_TYPE} for ${CMAKE_SYSTEM_PROCESSOR}\n${rows}")
endfunction()
