export { purlOf } from '../ecosystems/lookup.js';
