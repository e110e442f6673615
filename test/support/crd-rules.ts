import { map } from './crd.ts';

const text = (rest = {}) => ({ type: 'string', maxLength: 64, ...rest });
const integer = { type: 'integer' };
const list = (items, rest = {}) => ({ type: 'array', maxItems: 16, items, ...rest });
const set = (items) => list(items, { 'x-kubernetes-list-type': 'set' });
const keyed = (items) =>
  list({ ...items, required: ['name'] }, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] });

/** A schema with rules, each an expression or a whole entry. */
export const ruled = (schema, ...rules) => ({
  ...schema,
  'x-kubernetes-validations': rules.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});

export const RANGE = ruled(map({ min: integer, max: integer }), 'self.min <= self.max');
const FIXED = ruled(text(), 'self == oldSelf');
const numbers = (length) => Array.from({ length }, (_, index) => index);

/** Each is a name, a schema, values that the API server accepts in a new object, and values that it refuses. */
export const RULE_CASES = [
  ['two fields', RANGE, [{ min: 1, max: 1 }, null], [{ min: 2, max: 1 }, { min: 1 }]],
  ['a default', ruled(map({ a: { ...integer, default: 5 } }), 'self.a > 3'), [{}], [{ a: 1 }]],
  ['null as absent', ruled(map({ a: text({ nullable: true }) }), '!has(self.a)'), [{ a: null }], [{ a: '' }]],
  ['a whole number as a double', ruled({ type: 'number' }, 'self / 2.0 == 0.5'), [1], [2]],
  [
    'int-or-string',
    ruled({ 'x-kubernetes-int-or-string': true }, "type(self) == int ? self < 5 : self == '50%'"),
    [1, '50%'],
    [5, '1'],
  ],
  ['a duration', ruled(text({ format: 'duration' }), "self >= duration('25h')"), ['1500m', '2d', '26 hours'], ['1d']],
  [
    'a time',
    ruled(text({ format: 'date-time' }), "self > timestamp('2030-01-01T00:00:00Z')"),
    ['2030-01-01T00:00:00-01:00'],
    ['2030-01-01T00:30:00+01:00'],
  ],
  ['a date', ruled(text({ format: 'date' }), 'self.getDayOfWeek() == 2'), ['2030-01-01'], ['2030-01-02']],
  ['bytes', ruled(text({ format: 'byte' }), "self == b'a'"), ['YQ=='], ['Yg==']],
  [
    'escaped names',
    ruled(map({ 'a-b': integer, namespace: integer }), 'self.a__dash__b == self.__namespace__ && has(self.namespace)'),
    [{ 'a-b': 1, namespace: 1 }],
    [{ 'a-b': 1, namespace: 2 }],
  ],
  ['a set in any order', ruled(set(integer), 'self == [1, 2] && size(self + [2, 3]) == 3'), [[2, 1]], [[1, 3]]],
  ['a list in its order', ruled(list(integer), 'self == [1, 2]'), [[1, 2]], [[2, 1]]],
  [
    'each item',
    list(RANGE),
    [[]],
    [
      [
        { min: 1, max: 1 },
        { min: 2, max: 1 },
      ],
    ],
  ],
  [
    'each entry',
    { type: 'object', maxProperties: 4, additionalProperties: ruled(text(), 'isIP(self)') },
    [{ a: '::1' }],
    [{ a: 'b' }],
  ],
  ['no old value', FIXED, ['a'], []],
  [
    'an optional old value',
    ruled(integer, { rule: 'oldSelf.hasValue() || self == 0', optionalOldSelf: true }),
    [0],
    [1],
  ],
  [
    'the cost of a run',
    ruled(list(integer, { maxItems: 700 }), 'self.all(a, self.all(b, a + b >= 0))'),
    [numbers(340)],
    [numbers(400)],
  ],
];

const short = text({ maxLength: 1 });
const positive = ruled(integer, 'self > 0');

/** Each is a name, a schema, the old value, values that the API server accepts in an update, and values that it refuses. */
export const UPDATE_CASES = [
  ['a fixed field', map({ a: FIXED, b: text() }), { a: 'x' }, [{ a: 'x', b: '' }, {}], [{ a: 'y' }]],
  ['a fixed field that was unset', map({ a: FIXED }), {}, [{ a: 'y' }], []],
  [
    'a field that must stay',
    ruled(map({ a: text() }), '!has(oldSelf.a) || has(self.a)'),
    { a: 'x' },
    [{ a: 'y' }],
    [{}],
  ],
  ['a fixed default', map({ a: { ...FIXED, default: 'x' } }), {}, [{ a: 'x' }], [{ a: 'y' }]],
  ['a fixed set', ruled(set(integer), 'self == oldSelf'), [1, 2], [[2, 1]], [[1]]],
  [
    'items by their key',
    keyed(map({ name: text(), a: FIXED })),
    [{ name: 'm', a: 'x' }],
    [
      [
        { name: 'n', a: 'y' },
        { name: 'm', a: 'x' },
      ],
    ],
    [[{ name: 'm', a: 'y' }]],
  ],
  ['a ratcheted keyword', map({ a: short, b: text() }), { a: 'xx' }, [{ a: 'xx', b: '' }], [{ a: 'yy' }]],
  ['a ratcheted rule', map({ a: positive, b: text() }), { a: 0 }, [{ a: 0, b: '' }], [{ a: -1 }]],
  [
    'a ratcheted required field',
    map({ m: map({ a: text(), b: text() }, { required: ['a'] }), c: text() }),
    { m: {} },
    [{ m: {}, c: '' }],
    [{ m: { b: '' } }],
  ],
  ['a ratcheted list', map({ l: list(positive), b: text() }), { l: [0] }, [{ l: [0], b: '' }], [{ l: [0, 1] }]],
  [
    'a ratcheted item',
    keyed(map({ name: text(), a: short })),
    [{ name: 'm', a: 'xx' }],
    [[{ name: 'n' }, { name: 'm', a: 'xx' }]],
    [[{ name: 'n', a: 'xx' }]],
  ],
  ['a rule that cannot be run', map({ m: RANGE, b: text() }), { m: { min: 1 } }, [], [{ m: { min: 1 }, b: '' }]],
];

const words = (maxItems, maxLength) => ({ type: 'array', maxItems, items: { type: 'string', maxLength } });
const DISTINCT = 'self.all(a, self.exists_one(b, a == b))';

/** Each is a name, a schema, and what is said of a CRD with it, or null if the API server accepts that. */
export const DEFINITION_CASES = [
  ['bad syntax', ruled(integer, 'self >'), 'its syntax is wrong'],
  ['a misspelt field', ruled(RANGE, 'self.mni > 0'), 'no field mni'],
  ['a field of an item', ruled(list(RANGE), 'self.all(r, has(r.step))'), 'no field step'],
  ['mixed types', ruled(integer, "self == '1'"), 'does not apply to int and string'],
  ['null for absence', ruled(RANGE, 'self.min != null'), 'has() tells'],
  ['a bad pattern', ruled(text(), "self.matches('(?=a)')"), 'not valid RE2'],
  ['an unknown function', ruled(text(), 'self.isEmail()'), 'no method isEmail()'],
  ['no verdict', ruled(integer, 'self + 1'), 'not bool'],
  ['a message that is no text', ruled(integer, { rule: 'self > 0', messageExpression: 'self' }), 'not string'],
  ['oldSelf in a plain list', list(FIXED), 'cannot be paired'],
  ['a needless optionalOldSelf', ruled(integer, { rule: 'self > 0', optionalOldSelf: true }), 'does not read oldSelf'],
  ['a stray fieldPath', ruled(RANGE, { rule: 'true', fieldPath: '.step' }), 'leads to no field'],
  ['a fieldPath', ruled(RANGE, { rule: 'true', fieldPath: "['min']" }), null],
  ['several lines', ruled(integer, 'self > 0 &&\nself < 9'), 'no message'],
  ['a loop in a loop, unbounded', ruled(words(), DISTINCT), 'more than 100 times'],
  ['a loop in a loop, just too long', ruled(words(600, 63), DISTINCT), '1.1 times'],
  ['a loop in a loop, just short enough', ruled(words(560, 63), DISTINCT), null],
  [
    'a pattern in an unbounded list',
    { type: 'array', items: ruled(text(), "self.matches('^[a-z]+$')") },
    'times as much',
  ],
  ['a pattern on unbounded text', ruled({ type: 'string' }, "self.matches('^[a-z]+$')"), null],
  ['all rules together', ruled(words(500, 63), ...Array(14).fill(DISTINCT)), '1.1 times'],
];
