import { append } from '../../rules/collections.ts';
import type { Base } from '../../rules/rule.ts';
import { variableMask } from '../../source/substitution/secrets.ts';
import type { ExpandedApp } from '../../stages/expand.ts';
import type { FleetEvaluation } from '../judge.ts';

function keyOf({ name, cluster, input }: ExpandedApp): string {
  return JSON.stringify([name, cluster ?? input.server]);
}

/** Finds what an app held at the base. Of several namesakes, those with its paths count. */
export function basesIn({ apps }: FleetEvaluation): (app: ExpandedApp) => Base {
  const byName = new Map<string, ExpandedApp[]>();
  for (const { app } of apps) append(byName, keyOf(app), app);
  return (app) => {
    const namesakes = byName.get(keyOf(app)) ?? [];
    const earlier = namesakes.filter(
      ({ input }) => namesakes.length === 1 || `${input.paths}` === `${app.input.paths}`,
    );
    return {
      objects: earlier.flatMap(({ resources }) => resources.map(({ object }) => object)),
      mask: variableMask(earlier.map(({ input }) => input)),
    };
  };
}
