/* Only some pixels search for an edge, each at its own places, so a probe has no neighbours to look at. */
#include <ctype.h>

#include "edges/state.h"
#include "ir/built_in_call.h"

bool is_difference_across_pixels(const Inst *inst)
{
    return family_of(built_in_of(inst)) == FAMILY_DERIVATIVE || built_in_of(inst) == BUILT_IN_FIND_LEVEL;
}

static Value *operand_for(const Inst *sample, Values operands, Letter letter)
{
    FOR_EACH (i, operands)
        if (letter_of(sample->callee->form, operands.items[0]->type, i) == letter)
            return operands.items[i];
    return NULL;
}

/* The operands of `form`, if it needs only the sample's and a level, and takes all that bear on level 0; else none. */
static Values operands_for(Builder *builder, const Inst *sample, Values operands, const BuiltInForm *form)
{
    const Type *texture = operands.items[0]->type;
    Values own = {0};
    size_t kept = 0, needed = 0;
    FOR_EACH (i, operands) {
        Letter letter = letter_of(sample->callee->form, texture, i);
        needed += letter != LETTER_BIAS && letter != LETTER_LEAST_LEVEL;
    }
    for (const char *letter = form->letters; *letter; letter++) {
        Value *operand = operand_for(sample, operands, (Letter)tolower(*letter));
        kept += operand && tolower(*letter) != LETTER_LEAST_LEVEL;
        if (*letter == LETTER_LEVEL)
            operand = zero(builder->module, type_scalar(builder->module->types, SCALAR_FLOAT));
        if (operand)
            PUSH(builder_scratch(builder), own, operand);
        else if (islower(*letter))
            return NO_VALUES;
    }
    return kept == needed ? own : NO_VALUES;
}

Values sample_level_zero(Builder *builder, const Inst *inst, Values operands)
{
    if (built_in_of(inst) != BUILT_IN_SAMPLE || inst->results.count != 1 || !type_has_levels(operands.items[0]->type))
        return NO_VALUES;
    const BuiltInForm *chosen = NULL;
    Values fewest = {0};
    FOR_FORMS (form, BUILT_IN_SAMPLE_LEVEL) {
        Values own =
            form->language == inst->callee->form->language ? operands_for(builder, inst, operands, form) : NO_VALUES;
        if (own.count && (!chosen || own.count < fewest.count)) {
            chosen = form;
            fewest = own;
        }
    }
    return chosen ? build_form(builder, BUILT_IN_SAMPLE_LEVEL, chosen, inst->results.items[0]->type, fewest, NULL, 0)
                  : NO_VALUES;
}
