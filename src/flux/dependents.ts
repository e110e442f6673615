import { listAt, objectAt, stringAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { dependenciesOf } from './depends-on.ts';
import type { Lookup } from './lookup.ts';
import { keyOf, RENDERS } from './resources.ts';

/** Which Renders read which sources and variables, and wait for which Renders. */
export interface Dependents {
  set(render: KubeObject): void;
  /** Notes what its last render looked up, and returns whether any of that is new. */
  observe(key: string, lookups: readonly Lookup[]): boolean;
  delete(key: string): void;
  of(input: KubeObject): Iterable<string>;
  awaiting(renderKey: string): Iterable<string>;
  has(key: string): boolean;
  all(): string[];
}

function inputsOf(render: KubeObject): string[] {
  const refs = [objectAt(render, 'spec', 'sourceRef'), ...listAt(render, 'spec', 'postBuild', 'substituteFrom')];
  const read = refs.map((ref) => {
    const namespace = stringAt(ref, 'namespace') ?? render.metadata.namespace;
    return `${stringAt(ref, 'kind')}/${namespace}/${stringAt(ref, 'name')}`;
  });
  return [...read, ...dependenciesOf(render).map((key) => `${RENDERS.kind}/${key}`)];
}

/** From each Render to some inputs, and back. */
class Index {
  readonly inputs = new Map<string, readonly string[]>();
  readonly #readers = new Map<string, Set<string>>();

  set(key: string, inputs: readonly string[]): void {
    this.delete(key);
    this.inputs.set(key, inputs);
    for (const input of inputs) this.#readers.set(input, (this.#readers.get(input) ?? new Set<string>()).add(key));
  }

  delete(key: string): void {
    for (const input of this.inputs.get(key) ?? []) {
      this.#readers.get(input)?.delete(key);
      if (this.#readers.get(input)?.size === 0) this.#readers.delete(input);
    }
    this.inputs.delete(key);
  }

  readersOf(input: string): Iterable<string> {
    return this.#readers.get(input) ?? [];
  }
}

export function createDependents(): Dependents {
  const [declared, observed] = [new Index(), new Index()];
  return {
    set: (render) => declared.set(keyOf(render), inputsOf(render)),
    observe(key, lookups) {
      if (!declared.inputs.has(key)) return false;
      const before = new Set(observed.inputs.get(key));
      const inputs = lookups.map(
        (it) => `${it.resource.kind}/${it.namespace}/${'name' in it ? it.name : `chart ${it.chart}`}`,
      );
      observed.set(key, inputs);
      return inputs.some((input) => !before.has(input));
    },
    delete(key) {
      declared.delete(key);
      observed.delete(key);
    },
    of(input) {
      const byName = `${input.kind}/${keyOf(input)}`;
      const byChart = `${input.kind}/${input.metadata.namespace}/chart ${stringAt(input.spec, 'chart')}`;
      return [...declared.readersOf(byName), ...observed.readersOf(byName), ...observed.readersOf(byChart)];
    },
    awaiting: (key) => declared.readersOf(`${RENDERS.kind}/${key}`),
    has: (key) => declared.inputs.has(key),
    all: () => [...declared.inputs.keys()],
  };
}
