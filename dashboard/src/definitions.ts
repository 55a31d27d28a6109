// The build copies these from the service's ecosystem definitions (see vite.config.ts), so no parser is bundled.
import { type FilePatterns, FileRules } from '../../src/core/model/file-patterns';
import type { Schemas } from './api';

declare const __FILE_PATTERNS__: readonly FilePatterns[];
declare const __ECOSYSTEM_LABELS__: Record<Schemas['PackageReportDto']['ecosystem'], string>;

export const FILE_RULES = new FileRules(__FILE_PATTERNS__);
export const ECOSYSTEMS = __ECOSYSTEM_LABELS__;
