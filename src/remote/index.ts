import type { Problem } from '../report/finding.ts';
import { withoutCredentials } from '../source/git/url.ts';
import type { RemoteFiles, RemoteOptions, RemoteRef } from '../source/remote.ts';
import { fromCheckouts } from './checkouts.ts';

export async function getRemote(ref: RemoteRef, options: RemoteOptions): Promise<RemoteFiles | Problem> {
  const url = withoutCredentials(ref.url);
  return (
    fromCheckouts(ref, options.checkouts) ?? {
      rule: 'input.unsupported',
      message: `${ref.type === 'chart' ? `The chart ${ref.name} of ` : ''}${url} is not at hand.`,
      remedy: `Pass --repo ${url}=DIR.`,
    }
  );
}
