import type { Destination } from '../kube/destination.ts';
import type { Connection } from '../state/connection.ts';
import { readDestination } from '../state/discovery.ts';
import { failAs } from './failure.ts';

/** The cluster's version and APIs, as they were at `since` or later. */
export type DestinationReader = (since: number) => Promise<Destination>;

/** The Renders of one commit share one reading. */
export function createDestinationReader(connection: Connection): DestinationReader {
  let last: { readonly at: number; readonly reading: Promise<Destination> } | undefined;
  return (since) => {
    if (!last || last.at < since) last = { at: Date.now(), reading: readDestination(connection) };
    return last.reading.catch((error: unknown) => {
      last = undefined;
      return failAs('RenderFailed', "cannot read the cluster's version and APIs")(error);
    });
  };
}
