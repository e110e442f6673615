const VARIABLE = /\$(?:\{([^}]*)\}|(\$|[A-Za-z_]\w*))/g;

/** Argo CD's build environment. Outside Argo CD the commit is not known, and zeros stand in for it. */
export function argoVariables(known: Readonly<Record<string, string>>): ReadonlyMap<string, string> {
  const revision = known.ARGOCD_APP_REVISION ?? '0'.repeat(40);
  return new Map(
    Object.entries({
      $: '$',
      ARGOCD_APP_REVISION: revision,
      ARGOCD_APP_REVISION_SHORT: revision.slice(0, 7),
      ARGOCD_APP_REVISION_SHORT_8: revision.slice(0, 8),
      ...known,
    }),
  );
}

/** Argo CD drops a name that it does not know, unless `keepsUnknown`. */
export function expandArgoVariables(
  text: string,
  variables: ReadonlyMap<string, string>,
  keepsUnknown = false,
): string {
  return text.replace(
    VARIABLE,
    (written, braced?: string, bare?: string) => variables.get(braced ?? bare ?? '') ?? (keepsUnknown ? written : ''),
  );
}
