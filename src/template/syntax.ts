import type { Value } from './values.ts';

export type Term =
  | { readonly kind: 'constant'; readonly value: Value }
  | { readonly kind: 'dot' }
  | { readonly kind: 'variable' | 'function'; readonly name: string }
  | { readonly kind: 'group'; readonly pipeline: Pipeline };

/** `.a.b` is the dot with two fields. */
export interface Operand {
  readonly term: Term;
  readonly fields: readonly string[];
}

export interface Command {
  readonly head: Operand;
  readonly args: readonly Operand[];
}

export interface Pipeline {
  readonly variables: readonly string[];
  /** `=` rather than `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly Command[];
}

export interface Branch {
  readonly kind: 'if' | 'with' | 'range';
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
  readonly otherwise: readonly Node[];
}

export type Node =
  | Branch
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'action'; readonly pipeline: Pipeline }
  | { readonly kind: 'break' | 'continue' }
  | { readonly kind: 'template'; readonly name: string; readonly pipeline?: Pipeline };

export interface Template {
  readonly nodes: readonly Node[];
  readonly definitions: ReadonlyMap<string, readonly Node[]>;
  /** Every command, at any depth, for checks that need no data. */
  readonly commands: readonly Command[];
}

export function functionOf({ term }: Operand): string | undefined {
  return term.kind === 'function' ? term.name : undefined;
}

export function operandsOf(template: Template): Operand[] {
  return template.commands.flatMap(({ head, args }) => [head, ...args]);
}

/** The pipeline of a template that is one action and nothing else, and so can stand for a value of any type. */
export function solePipeline({ nodes }: Template): Pipeline | undefined {
  const [only, ...others] = nodes.filter((node) => node.kind !== 'text' || node.text.trim() !== '');
  const isSole = only?.kind === 'action' && others.length === 0 && only.pipeline.variables.length === 0;
  return isSole ? only.pipeline : undefined;
}

/** The fields that an operand reads from the data, taking the dot to be the data itself. */
export function dataPathOf({ term, fields }: Operand): readonly string[] {
  if (term.kind === 'function') return term.name === 'inputs' ? ['inputs', ...fields] : [];
  return term.kind === 'dot' || (term.kind === 'variable' && term.name === '$') ? fields : [];
}

export function inputOf(operand: Operand): string | undefined {
  const [root, name] = dataPathOf(operand);
  return root === 'inputs' ? name : undefined;
}
