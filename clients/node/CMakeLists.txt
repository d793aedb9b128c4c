# web/ installs this folder's packages with its own.
warpglass_node_tests(node)
