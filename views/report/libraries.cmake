# cmake -DNPM=PROGRAM -DOUTPUT=FILE -P libraries.cmake
# Writes the <script> elements of the chart libraries: the bundles themselves if npm can fetch
# them, else links to the same versions.
cmake_minimum_required(VERSION 3.25)

cmake_path(ABSOLUTE_PATH OUTPUT)
cmake_path(REPLACE_FILENAME OUTPUT npm OUTPUT_VARIABLE folder)
set(status "npm was not found")
if(NPM)
  file(COPY ${CMAKE_CURRENT_LIST_DIR}/package.json ${CMAKE_CURRENT_LIST_DIR}/package-lock.json
    DESTINATION ${folder})
  # A compute node often has no route out, and must not wait minutes to learn that.
  execute_process(
    COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
            --fetch-retries=0 --fetch-timeout=20000
    WORKING_DIRECTORY ${folder} TIMEOUT 180 RESULT_VARIABLE status
    OUTPUT_FILE ${folder}/log.txt ERROR_FILE ${folder}/log.txt)
  if(NOT status EQUAL 0)
    set(status "npm failed (see ${folder}/log.txt; delete ${OUTPUT} to try again)")
  endif()
endif()

file(READ ${CMAKE_CURRENT_LIST_DIR}/package.json package)
set(html "")
foreach(name vega vega-lite vega-embed)
  string(JSON version GET "${package}" dependencies ${name})
  string(JSON hash GET "${package}" bundleIntegrity ${name})
  if(status EQUAL 0)
    file(READ ${folder}/node_modules/${name}/LICENSE licence)
    file(READ ${folder}/node_modules/${name}/build/${name}.min.js bundle)
    string(APPEND html "<!-- ${name} ${version}\n${licence}-->\n<script>${bundle}</script>\n")
  else()
    string(APPEND html
      "<script src=\"https://cdn.jsdelivr.net/npm/${name}@${version}/build/${name}.min.js\""
      " integrity=\"${hash}\" crossorigin=\"anonymous\"></script>\n")
  endif()
endforeach()
file(WRITE ${OUTPUT} "${html}")

if(NOT status EQUAL 0)
  message(NOTICE "The charts of nodebench report will need the internet: ${status}")
endif()
