import { availableParallelism } from 'node:os';

/** Several apps for each core, so that one is ready for a core that falls idle. More would only hold memory. */
const APPS_PER_CORE = 3;

/** Builds several things at once. The results keep the order of the items. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  build: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  if (items.length < 2) return Promise.all(items.map(build));
  const { limitFunction } = await import('p-limit');
  let failure: { readonly error: unknown } | undefined;
  const limited = limitFunction(
    async (item: Item) => {
      try {
        return failure ? [] : [await build(item)];
      } catch (error) {
        // Thrown once the builds under way have ended and cleaned up.
        failure ??= { error };
        return [];
      }
    },
    { concurrency: APPS_PER_CORE * availableParallelism() },
  );
  const results = await Promise.all(items.map((item) => limited(item)));
  if (failure) throw failure.error;
  return results.flat(1) as Result[];
}
