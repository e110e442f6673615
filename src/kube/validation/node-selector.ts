import { type Check, each, ofNew, oneOf, required, struct } from './checks.ts';
import { VALUES_FIT_OPERATOR } from './labels.ts';
import { LABEL_VALUE, QUALIFIED_NAME, SUBDOMAIN } from './values.ts';

const ONE_VALUE: Check = (requirement) => {
  const values = requirement.at('values');
  if (values.items.length !== 1)
    values.conflict(`must have exactly one item with the operator ${requirement.at('operator').text}`);
};

export const NODE_SELECTOR_TERM: Check = struct({
  matchExpressions: each(
    struct(
      { key: required(QUALIFIED_NAME), operator: required(oneOf('In NotIn Exists DoesNotExist Gt Lt')) },
      VALUES_FIT_OPERATOR,
      (requirement) => (['Gt', 'Lt'].includes(requirement.at('operator').text) ? ONE_VALUE(requirement) : undefined),
    ),
  ),
  matchFields: each(
    struct(
      {
        key: required(oneOf('metadata.name')),
        operator: required(oneOf('In NotIn')),
        values: each(required(SUBDOMAIN)),
      },
      ONE_VALUE,
    ),
  ),
});

/** A preferred term may name values that no label can have. */
const POSSIBLE_VALUES = ofNew(struct({ matchExpressions: each(struct({ values: each(LABEL_VALUE) })) }), '1.33');

export const NODE_SELECTOR: Check = struct({
  nodeSelectorTerms: required(each(NODE_SELECTOR_TERM, each(POSSIBLE_VALUES))),
});
