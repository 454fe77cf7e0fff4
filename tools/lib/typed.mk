# SPDX-License-Identifier: GPL-2.0-only
# Get what a user gave make to the recipes as it was typed. Make would expand a $
# in it, its word functions split at spaces, and the shell would read the rest.

# $(call typed,NAME): the value of a variable. Only our own defaults are expanded.
typed = $(if $(filter file,$(origin $(1))),$($(1)),$(value $(1)))

# $(call quote,TEXT), $(call quote_each,WORDS): as one argument, or one for each word.
quote = '$(subst ','\'',$(1))'
quote_each = $(foreach word,$(1),$(call quote,$(word)))

# $(call path,TEXT): as an absolute path. Not every shell expands the ~ in
# KSRC=~/linux, and none does within quotes. Only subst leaves spaces alone, so
# the ends of the text get a mark for it to match.
path = $(if $(1),$(call absolute,$(call untilde,$(1),$(filter ~%,$(firstword $(subst /, ,$(1)))))))
absolute = $(if $(filter /%,$(firstword $(1))),,$(CURDIR)/)$(1)
untilde = $(subst <^>,,$(subst /<$$>,,$(if $(2),$(call at_home,$(1),$(2)),$(1)/)<$$>))
at_home = $(subst <^>$(2)/,$(or $(if $(filter ~,$(2)),$(value HOME),$(wildcard $(2))),$(2))/,<^>$(1)/)

# $(call export_text,NAMES), $(call export_paths,NAMES): those that are set.
given = $(foreach name,$(1),$(if $(filter undefined,$(origin $(name))),,$(name)))
export_text = $(foreach name,$(given),$(eval override export $(name) := $$(call typed,$(name))))
export_paths = $(foreach name,$(given),$(eval override export $(name) := $$(call path,$$(call typed,$(name)))))
