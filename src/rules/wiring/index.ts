import type { RuleFamily } from '../rule.ts';
import { autoscalers } from './autoscaler.ts';
import { claims } from './claim.ts';
import { evictions } from './eviction.ts';
import { images } from './image.ts';
import { probePorts, servicePorts } from './port.ts';
import { routePorts } from './route.ts';
import { selectors } from './selector.ts';

export const wiringRules: RuleFamily = () => [
  selectors,
  servicePorts,
  probePorts,
  routePorts,
  claims,
  evictions,
  autoscalers,
  images,
];
