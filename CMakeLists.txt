cmake_minimum_required(VERSION 3.20.6...3.28.0 FATAL_ERROR)

project(RectalRadiomics)

# The project has no public address yet. The ExtensionsIndex needs the four empty values; see docs/install.md.
set(EXTENSION_HOMEPAGE "")
set(EXTENSION_CONTRIBUTORS "")
set(EXTENSION_ICONURL "")
set(EXTENSION_SCREENSHOTURLS "")
set(EXTENSION_DESCRIPTION "Outline a rectal tumour and the mesorectum on MRI, extract radiomic features, and see a model's probability and nomogram. For research only.")
set(EXTENSION_DEPENDS "NA")
set(EXTENSION_RECOMMENDS "SlicerRadiomics")
set(EXTENSION_LICENSE_FILE "${CMAKE_CURRENT_SOURCE_DIR}/LICENSE")
set(EXTENSION_README_FILE "${CMAKE_CURRENT_SOURCE_DIR}/README.md")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(RectalRadiomics)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
