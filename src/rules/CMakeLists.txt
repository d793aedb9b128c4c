warpglass_library(rules SOURCES parser.cpp rule.cpp tokens.cpp USES warpglass_model)

warpglass_tests(rules SOURCES rules_test.cpp USES warpglass_rules)
