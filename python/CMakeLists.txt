# What the Python package holds besides its modules: the library, and the tool. A wheel cannot hold
# the links that a library's version needs.
set_property(TARGET libpendula_shared PROPERTY VERSION)
set_property(TARGET libpendula_shared PROPERTY SOVERSION)
install(TARGETS libpendula_shared pendula LIBRARY DESTINATION pendula RUNTIME DESTINATION pendula/bin)
