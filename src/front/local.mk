# The preprocessor.
libdshade_a_SOURCES += \
	src/front/lex.c \
	src/front/lex.h \
	src/front/pp/condition.c \
	src/front/pp/conditional.c \
	src/front/pp/define.c \
	src/front/pp/expand.c \
	src/front/pp/include.c \
	src/front/pp/print.c \
	src/front/pp/state.h \
	src/front/pp/substitute.c \
	src/front/precise.c \
	src/front/preprocess.c \
	src/front/preprocess.h \
	src/front/token.h

# From tokens to IR.
libdshade_a_SOURCES += \
	src/front/aliasing.c \
	src/front/built_in_types.c \
	src/front/calls.c \
	src/front/choices.c \
	src/front/construct.c \
	src/front/convert.c \
	src/front/cursor.c \
	src/front/declared_types.c \
	src/front/expansions.c \
	src/front/expressions.c \
	src/front/externals.c \
	src/front/flags.c \
	src/front/footing.c \
	src/front/front.c \
	src/front/front.h \
	src/front/functions.c \
	src/front/globals.c \
	src/front/gradients.c \
	src/front/intrinsics.c \
	src/front/kernels.c \
	src/front/kernels.h \
	src/front/limits.c \
	src/front/limits.h \
	src/front/locals.c \
	src/front/loops.c \
	src/front/lower.h \
	src/front/memory.c \
	src/front/new_twins.c \
	src/front/numbers.c \
	src/front/operands.c \
	src/front/operators.c \
	src/front/overloads.c \
	src/front/pairs.c \
	src/front/parse.c \
	src/front/reach.c \
	src/front/reader.h \
	src/front/references.c \
	src/front/requests.c \
	src/front/requests.h \
	src/front/resources.c \
	src/front/rules.c \
	src/front/scopes.c \
	src/front/skim.c \
	src/front/skim.h \
	src/front/statements.c \
	src/front/suggest.c \
	src/front/survey.c \
	src/front/syntax.c \
	src/front/templates.c \
	src/front/twins.c \
	src/front/types.c \
	src/front/unread.c \
	src/front/unread.h \
	src/front/views.c \
	src/front/vocabulary.c \
	src/front/words.c \
	src/front/words.h \
	src/front/wrt.c

# Interfaces, generics and the rest of Slang's declarations.
libdshade_a_SOURCES += \
	src/front/slang/accessors.c \
	src/front/slang/conformance.c \
	src/front/slang/differentials.c \
	src/front/slang/dispatch.c \
	src/front/slang/forms.c \
	src/front/slang/members.c \
	src/front/slang/objects.c \
	src/front/slang/reprint.c \
	src/front/slang/rewritten.c \
	src/front/slang/slang.h \
	src/front/slang/stored.c \
	src/front/slang/unions.c
