import type { Ecosystem, EcosystemDefinition } from '../model/ecosystem.js';
import { npm } from './npm/definition.js';
import { nuget } from './nuget/definition.js';

/** Results list the ecosystems in this order. */
export const DEFINITIONS: Readonly<Record<Ecosystem, EcosystemDefinition>> = { npm, nuget };
