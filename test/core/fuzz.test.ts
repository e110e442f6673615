import { test } from 'vitest';
import { expectAllOrNothing, expectFleetReport, fuzz } from '../support/fuzz.ts';
import { documentsIn, filesOf, placesIn, withValue } from '../support/mutations.ts';
import { repo } from '../support/repo.ts';

for (const sample of ['test/golden/every-field', 'test/golden/plain', 'test/core/fixtures/every-policy'])
  fuzz(sample, expectAllOrNothing, 100);
fuzz('test/core/fixtures/definitions', expectFleetReport, 25);

// JavaScript throws when it turns such a map into text, so any careless conversion shows.
test.each(['app/objects.yaml', 'app/workloads.yaml'])('a map with a toString key in each place of %s', async (path) => {
  const original = filesOf('test/core/fixtures/every-policy');
  const files = repo(original);
  for (const at of documentsIn(original[path]).flatMap(placesIn).keys()) {
    files.write({ [path]: withValue(original[path], at, { toString: 1 }) });
    await expectAllOrNothing(files);
  }
});
