import { CLOCK_KEYS } from '../../../api/katalog/conditions.ts';
import { ENTRY_SCHEMAS } from '../../../api/katalog/resources.ts';
import { formatPath, valueAt } from '../../../kube/json.ts';
import { closestWord, quoteValue } from '../../../report/wording.ts';
import { BUILDERS } from '../build/index.ts';
import { builtInProfile } from '../built-in-profiles.ts';
import { comparisonsOf, conditionsOf, operandFault } from '../comparisons.ts';
import type { Declaration, Recipe, ResourceEntry } from '../model.ts';
import { isStated, isTemplate, keyOf, keysOf, type Part, partAt, partsIn, textIn } from '../part.ts';
import { PROFILE_SLOTS, type ProfileSlot, unknownProfile } from '../profile-slots.ts';
import { type Checking, checkInput, checkTemplates } from './check-templates.ts';
import { conforms, report, reportInvalid } from './loading.ts';

/** A path with a misspelt start is never set, so whatever it guards would vanish. */
function checkPath(checking: Checking, holder: Part, { part, inputs }: Declaration): void {
  const field = partAt(holder, 'field');
  const [root = '', name] = keysOf(textIn(field));
  if (!name || isTemplate(field.value) || root === textIn(part, 'forEach', 'as')) return;
  const meant = closestWord(root, ['spec', 'metadata', 'inputs']);
  if (meant && meant !== root)
    reportInvalid(checking, field, `A path cannot start with ${quoteValue(root)}.`, `Write ${meant}.`);
  else if (meant === 'inputs') checkInput(checking, field, name, inputs);
}

function checkComparisons(checking: Checking, condition: Part): void {
  for (const { operator, operand } of comparisonsOf(condition)) {
    const fault = isTemplate(operand.value) ? undefined : operandFault(operator, textIn(operand));
    const message = `${keyOf(operand)} is ${quoteValue(textIn(operand))}, but ${operator} takes ${fault}.`;
    if (fault) reportInvalid(checking, operand, message, `Set ${keyOf(operand)} to ${fault}.`);
  }
}

export function checkConditions(checking: Checking, declaration: Declaration): void {
  const { part, inputs } = declaration;
  const { all, any } = conditionsOf(part);
  for (const condition of [...all, ...any]) {
    checkTemplates(checking, condition, inputs);
    checkPath(checking, condition, declaration);
    if (textIn(condition, 'field')) checkComparisons(checking, condition);
    else if (!CLOCK_KEYS.some((key) => isStated(valueAt(condition.value, key)))) {
      reportInvalid(checking, condition, 'This condition has no field.', 'Set field to a path such as spec.tier.');
    }
  }
}

function checkSlot(checking: Checking, entry: Part, { profileClass, reference, exclusive }: ProfileSlot): void {
  const name = textIn(entry, ...reference);
  if (name === '' || isTemplate(name)) return;
  const { profiles } = checking.library;
  if (checking.isComplete && !profiles.get(profileClass)?.has(name) && !builtInProfile(profileClass, name)) {
    report(checking, partAt(entry, ...reference), unknownProfile(profiles, profileClass, name));
  }
  for (const path of exclusive.filter((field) => valueAt(entry.value, ...field) !== undefined)) {
    const message = `${formatPath(path)} cannot be set beside ${formatPath(reference)}.`;
    reportInvalid(checking, partAt(entry, ...path), message, 'Keep one of them, or define a profile of your own.');
  }
}

function checkEntry(checking: Checking, entry: ResourceEntry): void {
  const { part, list, inputs } = entry;
  checkTemplates(checking, part, inputs);
  if (!conforms(checking, part, ENTRY_SCHEMAS[list], true)) return;
  checkConditions(checking, entry);
  checkPath(checking, partAt(part, 'forEach'), entry);
  for (const slot of PROFILE_SLOTS[list] ?? []) checkSlot(checking, part, slot);
  if (BUILDERS[list].suffix === undefined && !textIn(part, 'name')) {
    reportInvalid(checking, part, `An entry of ${list} has no default name.`, 'Set name.');
  }
}

export function checkRecipe(checking: Checking, { entries, mutations, validations }: Recipe): void {
  for (const entry of entries) checkEntry(checking, entry);
  for (const [part, inputs] of new Map(entries.map((entry) => [entry.block, entry.inputs]))) {
    checkConditions(checking, { part, inputs });
  }
  for (const rule of [...mutations, ...validations]) {
    checkTemplates(checking, rule.part, rule.inputs);
    checkConditions(checking, rule);
    checkPath(checking, rule.part, rule);
  }
  for (const { part } of validations) checkComparisons(checking, part);
  for (const { part } of mutations) {
    if (partsIn(part).some((field) => ['default', 'override'].includes(keyOf(field)))) continue;
    reportInvalid(checking, part, 'This mutation rule sets no value.', 'Set default or override.');
  }
}

export function checkLibrary(checking: Checking): void {
  const { notes, profiles } = checking.library;
  for (const expression of notes.values()) checkTemplates(checking, expression);
  for (const profile of [...profiles.values()].flatMap((named) => [...named.values()])) {
    for (const field of partsIn(profile)) if (keyOf(field) !== 'description') checkTemplates(checking, field);
  }
}
