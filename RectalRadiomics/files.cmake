# What ships: only listed files do. This is apart from CMakeLists.txt so that a test can run it without Slicer.
file(GLOB_RECURSE MODULE_PYTHON_SCRIPTS RELATIVE "${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_CURRENT_LIST_DIR}/*.py")

file(GLOB_RECURSE MODULE_PYTHON_RESOURCES RELATIVE "${CMAKE_CURRENT_LIST_DIR}"
  "${CMAKE_CURRENT_LIST_DIR}/Resources/*"
  "${CMAKE_CURRENT_LIST_DIR}/rectal_radiomics/*"
  )
list(FILTER MODULE_PYTHON_RESOURCES EXCLUDE REGEX "\\.pyc?$|(^|/)\\.")
