import { DEFINITIONS } from '../ecosystems/index.js';
export type { StarterAdvisory as StarterRow } from '../model/ecosystem.js';

export const STARTER_SET = { npm: DEFINITIONS.npm.starterAdvisories, nuget: DEFINITIONS.nuget.starterAdvisories };
