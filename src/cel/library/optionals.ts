import type { Meter } from '../meter.ts';
import { fail } from '../trouble.ts';
import { contentsOf, type List, Opaque, Optional, sizeOf, type Value } from '../values.ts';
import type { Functions } from './functions.ts';

function isZero(value: Value): boolean {
  return value instanceof Opaque ? value.identity === 0n && value.type !== 'timestamp' : !value || sizeOf(value) === 0;
}

function unwrap(this: Meter, list: List): List {
  this.work(list.length);
  return list.flatMap((item) =>
    item instanceof Optional ? contentsOf(item) : fail('only optionals can be unwrapped'),
  );
}

export function optionalFunctions(): Functions {
  return {
    'optional::of(A): optional<A>': (value: Value) => new Optional(value),
    'optional::ofNonZeroValue(A): optional<A>': (value: Value) => new Optional(isZero(value) ? undefined : value),
    'optional::none(): optional': () => new Optional(),
    'optional::unwrap(list<optional<A>>): list<A>': unwrap,
    'list<optional<A>>.unwrapOpt(): list<A>': unwrap,
    'optional.hasValue(): bool': ({ content }: Optional) => content !== undefined,
    'optional<A>.value(): A': ({ content }: Optional) =>
      content === undefined ? fail('an optional has no value') : content,
    'optional<A>.or(optional<A>): optional<A>': (first: Optional, second: Optional) =>
      first.content === undefined ? second : first,
    'optional<A>.orValue(A): A': ({ content }: Optional, other: Value) => (content === undefined ? other : content),
  };
}
