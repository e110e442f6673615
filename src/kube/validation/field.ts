import { isList, isObject, type Json, memberOf, type Path } from '../json.ts';
import { invalidValue, type SchemaProblem } from '../schema/problem.ts';

type Report = (problem: SchemaProblem) => void;

/** One place in an object, whether or not it holds a value. A value of the wrong type reads as an absent one. */
export class Field {
  readonly value: Json | undefined;
  readonly key: string | number;
  readonly #parent: Field | undefined;
  readonly #report: Report;

  constructor(value: Json | undefined, report: Report, parent?: Field, key: string | number = '') {
    // Go decodes a null as the field's zero value.
    this.value = value ?? undefined;
    this.key = key;
    this.#parent = parent;
    this.#report = report;
  }

  get path(): Path {
    return this.#parent ? [...this.#parent.path, this.key] : [];
  }

  get parent(): Field {
    return this.#parent ?? this;
  }

  get root(): Field {
    return this.#parent ? this.#parent.root : this;
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  /** Go does not tell empty text or an empty list from none. */
  get isFilled(): boolean {
    return this.isSet && this.value !== '' && !(isList(this.value) && this.value.length === 0);
  }

  get text(): string {
    return typeof this.value === 'string' ? this.value : '';
  }

  get number(): number | undefined {
    return typeof this.value === 'number' || typeof this.value === 'bigint' ? Number(this.value) : undefined;
  }

  get items(): Field[] {
    return isList(this.value) ? this.value.map((item, index) => new Field(item, this.#report, this, index)) : [];
  }

  get members(): Field[] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => this.at(key)) : [];
  }

  at(key: string | number, ...deeper: Path): Field {
    const member = new Field(memberOf(this.value, key), this.#report, this, key);
    return deeper.length === 0 ? member : member.at(deeper[0] as string | number, ...deeper.slice(1));
  }

  /** The same place, where every problem gets these notes. */
  noting(notes: Partial<SchemaProblem>): Field {
    return new Field(this.value, (problem) => this.#report({ ...problem, ...notes }), this.#parent, this.key);
  }

  report(problem: Omit<SchemaProblem, 'path'>): void {
    this.#report({ ...problem, path: this.path });
  }

  /** Its value is wrong, whatever else the object holds. */
  must(demand: string, remedy?: string): void {
    this.report({ ...invalidValue(this.path, this.value ?? '', demand), remedy });
  }

  /** It does not fit the rest of the object. */
  conflict(message: string, remedy?: string): void {
    this.report({ type: 'conflict', message, remedy });
  }

  /** `condition` continues "is required". */
  require(condition = '', remedy?: string): void {
    if (this.isFilled) return;
    const message = `${this.isSet ? 'is empty, but is required' : 'is required'} ${condition}`.trimEnd();
    this.report({ type: 'missing-field', message, remedy });
  }

  /** It is an alternative to a field that is set. */
  exclude(other: string | number | undefined): void {
    if (this.isFilled) this.conflict(`must not be set beside ${other}`, 'Keep only one of the two.');
  }

  /** `condition` continues "must not be set". */
  forbid(condition: string, remedy = 'Remove it.'): void {
    if (this.isFilled)
      this.report({ type: 'conflict', message: `must not be set ${condition}`, remedy, isForbidden: true });
  }
}
