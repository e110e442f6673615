import type { ConfigSpec } from '../api/config.ts';
import { compareText, type JsonObject, mergeObjects } from '../kube/json.ts';
import type { Grading } from '../report/grade.ts';
import { Waivers } from '../report/waiver.ts';
import { sourceOf } from '../source/document.ts';
import type { Config } from './config-checks.ts';

/** The governing Configs, merged. Severities and waivers are in `Grading`. */
export type Settings = Omit<ConfigSpec, 'mode' | 'rules' | 'waivers' | 'require'>;

export interface Configured {
  readonly settings: Settings;
  readonly grading: Grading;
  /** The governing Configs in the order that they merge in. */
  readonly configs: readonly Config[];
}

const located = new WeakMap<Config, Waivers>();

/** The same objects on every call, so that a waiver is recognised across apps and namespaces. */
export function waiversOf(config: Config): Waivers {
  const waivers =
    located.get(config) ??
    new Waivers(
      (config.value.spec.waivers ?? []).map((waiver, index) => ({
        waiver,
        source: () => sourceOf(config.manifest, ['spec', 'waivers', index]),
      })),
    );
  located.set(config, waivers);
  return waivers;
}

/** In name order: maps merge, waivers append, and other lists replace. */
export function mergeConfigs(all: readonly Config[]): Configured {
  const configs = all
    .filter((it) => it.governing)
    .sort((a, b) => compareText(a.value.metadata.name, b.value.metadata.name));
  const added = all.filter((it) => !it.governing).map(({ value }) => value.spec);
  const merged = configs.reduce((sum, { value }) => mergeObjects(sum, value.spec as JsonObject), {}) as ConfigSpec;
  const { mode = 'enforce', rules = {}, require = [], waivers: _waivers, ...settings } = merged;
  const grading: Grading = {
    mode,
    levels: rules,
    raised: added.map((spec) => spec.rules ?? {}),
    waivers: configs.map(waiversOf),
    require: [...require, ...added.flatMap((spec) => spec.require ?? [])],
  };
  return { settings, grading, configs };
}
