AUTOGEN ?= autogen
MANIFEST := generated/.autogen-manifest.json

# The depfile lists the rest: definitions, types files, templates and their folders.
$(MANIFEST): build/autogen.d
	$(AUTOGEN) generate --output generated --depfile build/autogen.d

build/autogen.d:
include $(wildcard build/autogen.d)
