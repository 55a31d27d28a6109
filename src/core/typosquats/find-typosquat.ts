export { findTyposquat } from '../ecosystems/lookup.js';
export type { Typosquat } from '../model/ecosystem.js';
