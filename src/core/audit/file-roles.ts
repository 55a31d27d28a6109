import { baseName } from '../model/paths.js';
import { FILE_RULES } from './parse-manifest.js';

export const PROJECT = /\.(?:cs|fs|vb)proj$/;
export const nameOf = (path: string): string => baseName(path).toLowerCase();
export const roleOfPath = FILE_RULES.roleOf.bind(FILE_RULES);
