import { lacksVariables } from '../app/input.ts';
import { rulesFor } from '../rules/index.ts';
import { type Judgement, judge as runRules } from '../rules/judge.ts';
import type { Facts, Rule } from '../rules/rule.ts';
import { watchApp } from '../rules/unknown.ts';
import type { ExpandedApp } from './expand.ts';
import { fetchState, hasState, type StateInput } from './fetch-state.ts';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 10_000;

function hasTransientFinding({ verdicts }: Judgement): boolean {
  return [...verdicts.values()].some(({ findings }) => findings.some(({ transient }) => transient));
}

/** Judges the apps of one cluster together. With `--wait`, it fetches the state again while a finding may pass. */
export async function judge(
  apps: readonly ExpandedApp[],
  input: StateInput & Pick<Facts, 'now' | 'skipsInfos'>,
  extraRules: readonly Rule[],
): Promise<Judgement> {
  const undo = apps.flatMap((app) => watchApp(app, lacksVariables(app.input.variables)));
  const rules = [...(await rulesFor(apps, hasState(apps, input))), ...extraRules];
  const giveUpAt = Date.now() + (input.state?.live ? (input.state.waitMs ?? 0) : 0);
  for (let pause = FIRST_RETRY_MS; ; pause = Math.min(2 * pause, LONGEST_RETRY_MS)) {
    const judgement = runRules(rules, apps, await fetchState(apps, rules, input), input);
    const left = giveUpAt - Date.now();
    if (left <= 0 || !hasTransientFinding(judgement)) {
      for (const restore of undo) restore();
      return judgement;
    }
    await new Promise((resume) => setTimeout(resume, Math.min(pause, left)));
  }
}
