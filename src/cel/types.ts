/** A type as it is known before evaluation. `dyn` may turn out to be any. */
export interface CelType {
  readonly name: string;
  /** What a list, a map or an optional holds. */
  readonly item?: CelType;
  /** For an object of a schema: the type of a field, if it has that field. */
  readonly field?: (name: string) => CelType | undefined;
  /** The greatest length that its schema allows. */
  readonly size?: number;
}

export const DYN: CelType = { name: 'dyn' };

/** `string`, or `list<A>`, in which `A` stands for one type throughout a signature. */
export function parseType(text: string): CelType {
  const [, name = text, item] = /^(\w+)<(.+)>$/.exec(text) ?? [];
  return item ? { name, item: parseType(item) } : { name };
}

export function describeType({ name, item, field }: CelType): string {
  if (field) return 'object';
  return item && item.name !== 'dyn' ? `${name}<${describeType(item)}>` : name;
}

export function mayBeAnything({ name }: CelType): boolean {
  return name === 'dyn' || name === 'null_type';
}

/** False only where the API server is sure to tell them apart. */
export function mayBeSame(a: CelType, b: CelType): boolean {
  if (mayBeAnything(a) || mayBeAnything(b)) return true;
  return a.name === b.name && (!a.item || !b.item || mayBeSame(a.item, b.item));
}

/** The one type that values of all these types have. */
export function commonType(types: readonly CelType[]): CelType {
  const [first = DYN] = types;
  return types.every((type) => type.field === first.field && describeType(type) === describeType(first)) ? first : DYN;
}
