# cmake -DNAME=NAME -DINPUTS=FILE;... -DOUTPUT=FILE.cpp -P embed.cmake
# Defines the function NAME of assets.hpp, which returns the text of the inputs.
cmake_minimum_required(VERSION 3.25)

set(text "")
foreach(input IN LISTS INPUTS)
  file(READ ${input} part)
  string(APPEND text "${part}")
endforeach()
file(WRITE ${OUTPUT} "#include \"views/report/assets.hpp\"

std::string_view nodebench::report::${NAME}() { return R\"nodebench(${text})nodebench\"; }
")
