import { closestWord } from '../../../report/wording.ts';
import { TemplateFailure } from '../../../template/failure.ts';
import { parseTemplate } from '../../../template/parser.ts';
import { type Command, dataPathOf, functionOf, inputOf, operandsOf, type Template } from '../../../template/syntax.ts';
import { pureFunctions, standardFunction } from '../functions/index.ts';
import type { Inputs, Library } from '../model.ts';
import { isTemplate, type Part, partsIn } from '../part.ts';
import { type Loading, report } from './loading.ts';

export interface Checking extends Loading {
  readonly library: Library;
  /** Unset when an import failed, since the missing Motif may define what is looked for. */
  readonly isComplete: boolean;
}

function parsed(checking: Checking, part: Part, source: string): Template | undefined {
  const { templates } = checking.library;
  try {
    if (!templates.has(source)) templates.set(source, parseTemplate(source));
    return templates.get(source);
  } catch (error) {
    if (!(error instanceof TemplateFailure)) throw error;
    return report(checking, part, {
      rule: error.kind === 'limit' ? 'input.limit' : 'katalog.template',
      message: `This template cannot be parsed: ${error.message}.`,
      remedy: 'Correct it. For two literal braces, write {{ "{{" }}.',
    });
  }
}

/** `default .spec.replicas 2`, the order of early Orkestra, which now always gives 2. */
function isReversedDefault({ head, args: [first, second] }: Command): boolean {
  return functionOf(head) === 'default' && first?.term.kind !== 'constant' && second?.term.kind === 'constant';
}

function checkFunction(checking: Checking, part: Part, name: string): void {
  const { notes } = checking.library;
  if (name === 'inputs' || notes.has(name) || standardFunction(name) || !checking.isComplete) return;
  const meant = closestWord(name, [...notes.keys(), ...pureFunctions().keys()]);
  report(checking, part, {
    rule: 'katalog.template',
    message: `There is no function or note named "${name}".${meant ? ` Did you mean ${meant}?` : ''}`,
    remedy: "Use one of the functions in docs/katalog-templates.md (Helm's are not there), or define it under notes.",
  });
}

export function checkInput(checking: Checking, part: Part, name: string, inputs?: Inputs): void {
  if (inputs?.has(name)) return;
  const meant = closestWord(name, inputs?.keys() ?? []);
  report(checking, part, {
    rule: 'katalog.template',
    message: `${part.owner.kind} "${part.owner.name}" reads the input "${name}", which it does not declare.`,
    remedy: meant ? `Write ${meant}.` : "Declare it under a Motif's inputs, or read a field of spec.",
  });
}

/** Parts of Orkestra's manual write these, but its data has no such members, so they would render as nothing. */
const GO_NAMES: Readonly<Record<string, string>> = {
  Name: '.metadata.name',
  Namespace: '.metadata.namespace',
  Metadata: '.metadata',
  Spec: '.spec',
};

function checkGoNames(checking: Checking, part: Part, { nodes }: Template): void {
  // Inside a range or a with, the dot is something else.
  const commands = nodes.flatMap((node) => ('pipeline' in node ? (node.pipeline?.commands ?? []) : []));
  for (const [root = ''] of commands.flatMap(({ head, args }) => [head, ...args]).map(dataPathOf)) {
    if (!Object.hasOwn(GO_NAMES, root)) continue;
    const remedy = `Write ${GO_NAMES[root]}, and spell each field as the resource does.`;
    report(checking, part, { rule: 'katalog.template', message: `A template cannot read .${root}.`, remedy });
  }
}

/** Parses every template in `part`, and checks what it calls. */
export function checkTemplates(checking: Checking, part: Part, inputs?: Inputs): void {
  checking.budget.spend('steps');
  for (const child of partsIn(part)) checkTemplates(checking, child, inputs);
  const template = isTemplate(part.value) ? parsed(checking, part, part.value) : undefined;
  if (!template) return;
  const operands = operandsOf(template);
  checking.budget.spend('steps', operands.length);
  for (const name of new Set(operands.flatMap((operand) => functionOf(operand) ?? [])))
    checkFunction(checking, part, name);
  if (inputs)
    for (const name of new Set(operands.flatMap((operand) => inputOf(operand) ?? [])))
      checkInput(checking, part, name, inputs);
  checkGoNames(checking, part, template);
  if (!template.commands.some(isReversedDefault)) return;
  report(checking, part, {
    rule: 'katalog.reversed-default',
    message: 'default takes the fallback first, so this template gives its constant whatever the resource says.',
    remedy: 'Write it as {{ .spec.field | default "fallback" }}.',
  });
}
