# The optional parts, and the table that ends the configure step.

# nodebench_status(PART on|off DETAIL): a row. DETAIL says where it comes from, or why it is off.
function(nodebench_status part state detail)
  string(SUBSTRING "${part}                " 0 16 part)
  string(SUBSTRING "${state}   " 0 5 state)
  set_property(GLOBAL APPEND_STRING PROPERTY nodebench_status "  ${part}${state}${detail}\n")
endfunction()

# nodebench_optional(PART HELP): the option NODEBENCH_PART, which is AUTO, ON or OFF.
macro(nodebench_optional part help)
  set(NODEBENCH_${part} AUTO CACHE STRING "${help}: AUTO (if it is found), ON or OFF")
  set_property(CACHE NODEBENCH_${part} PROPERTY STRINGS AUTO ON OFF)
  string(TOUPPER "${NODEBENCH_${part}}" NODEBENCH_${part})
  if(NOT NODEBENCH_${part} MATCHES "^(AUTO|ON|OFF|TRUE|FALSE|YES|NO|Y|N|1|0)$")
    message(FATAL_ERROR "NODEBENCH_${part} is '${NODEBENCH_${part}}', and must be AUTO, ON or OFF")
  endif()
endmacro()

# nodebench_go_without(PART REASON): its row, or an error if it was asked for.
function(nodebench_go_without part reason)
  if(NODEBENCH_${part} AND NOT NODEBENCH_${part} STREQUAL AUTO)
    message(FATAL_ERROR "NODEBENCH_${part} is ON, but: ${reason}. "
      "To build without it, configure with -DNODEBENCH_${part}=AUTO.")
  endif()
  nodebench_status(${part} off "${reason}")
endfunction()

function(nodebench_print_status)
  get_property(rows GLOBAL PROPERTY nodebench_status)
  message(NOTICE
    "\nnodebench ${PROJECT_VERSION}, ${CMAKE_BUILD_TYPE} for ${CMAKE_SYSTEM_PROCESSOR}\n${rows}")
endfunction()
