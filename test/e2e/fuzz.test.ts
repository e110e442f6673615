import { expectAllOrNothing, expectFleetReport, fuzz } from '../support/fuzz.ts';

fuzz('test/e2e/fixtures/fuzz/kustomization', expectAllOrNothing, 40);
fuzz('test/e2e/fixtures/fuzz/chart', expectAllOrNothing, 40);
fuzz('test/e2e/fixtures/fuzz/definitions', expectFleetReport, 20);
