import { expect, test } from 'vitest';
import { POLICY_MANUALS } from '../../src/cli/editor-schema/descriptions/policy.ts';
import { EDITABLE_KINDS, editorSchemaOf } from '../../src/cli/editor-schema/index.ts';

const specOf = (kind) => editorSchemaOf(EDITABLE_KINDS.find((it) => it.kind === kind)).properties.spec.properties;

test.each(Object.keys(POLICY_MANUALS))('an editor can describe every field of a %s', (kind) => {
  expect(Object.entries(specOf(kind)).flatMap(([field, { description }]) => (description ? [] : field))).toEqual([]);
});

test('and knows their defaults', () => {
  expect(specOf('Config').mode.default).toBe('enforce');
  expect(specOf('ClusterPersona').policies.properties.security.properties.podSecurityStandard.default).toBe('baseline');
});
