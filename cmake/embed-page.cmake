# Puts the page's style and scripts into its HTML, and that into C.
# usage: cmake -DPAGE=FOLDER -DOUTPUT=FILE.c -P embed-page.cmake

# The modules become one script, in which each follows those that it imports.
set(script "")
foreach(name format model graph table main)
  file(READ ${PAGE}/${name}.js source)
  string(REGEX REPLACE "\nimport [^\n]*" "" source "${source}")
  string(REPLACE "\nexport " "\n" source "${source}")
  string(APPEND script "${source}")
endforeach()
file(READ ${PAGE}/page.css style)
file(READ ${PAGE}/page.html page)
string(REPLACE "/*STYLE*/" "${style}" page "${page}")
string(REPLACE "/*SCRIPT*/" "${script}" page "${page}")

string(FIND "${page}" "/*DATA*/" at)
string(SUBSTRING "${page}" 0 ${at} start)
math(EXPR at "${at} + 8")
string(SUBSTRING "${page}" ${at} -1 end)
file(WRITE ${OUTPUT} "")
foreach(half start end)
  string(HEX "${${half}}" bytes)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  file(APPEND ${OUTPUT} "const char sm_page_${half}[] = \"${bytes}\";\n")
endforeach()
