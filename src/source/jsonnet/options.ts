export interface JsonnetOptions {
  /** Library folders, relative to the root. As with jsonnet's `-J`, the last one wins. */
  readonly libraries?: readonly string[];
  /** Strings for `std.extVar`. */
  readonly externalVariables?: Readonly<Record<string, string>>;
  /** Strings for a top-level function's parameters. */
  readonly topLevelArguments?: Readonly<Record<string, string>>;
  /** The same two, as code that imports nothing. */
  readonly externalCode?: Readonly<Record<string, string>>;
  readonly topLevelCode?: Readonly<Record<string, string>>;
}

export function mergedJsonnet(under: JsonnetOptions = {}, over: JsonnetOptions = {}): JsonnetOptions {
  return {
    ...under,
    libraries: [...(under.libraries ?? []), ...(over.libraries ?? [])],
    externalVariables: { ...under.externalVariables, ...over.externalVariables },
    topLevelArguments: { ...under.topLevelArguments, ...over.topLevelArguments },
  };
}
