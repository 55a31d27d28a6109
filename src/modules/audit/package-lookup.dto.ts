import { ApiProperty } from '@nestjs/swagger';
import type { AdvisoryStatus, Vulnerability } from '../../core/model/vulnerability.js';
import type { Warning } from '../../core/model/audit-result.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { TextField } from '../../platform/http/fields.js';
import { AdvisoryStatusDto, VulnerabilityDto } from '../advisories/advisory.dto.js';
import { WarningDto } from './audit-result.dto.js';

export class PackageLookupQuery {
  @TextField({ optional: true, max: 256, description: 'An exact version. The latest, when left out.' })
  version?: string;
}

class SimilarNameDto {
  @ApiProperty() similarTo!: string;
  @ApiProperty() reason!: string;
}

export class PackageLookupDto {
  @ApiProperty({ type: String, enum: ECOSYSTEMS }) ecosystem!: Ecosystem;
  @ApiProperty() name!: string;

  @ApiProperty({ type: String, nullable: true, description: 'Null when none was given and no registry named one.' })
  version!: string | null;

  @ApiProperty({ type: Boolean, nullable: true, description: 'Null when the registry could not say.' })
  versionExists!: boolean | null;

  @ApiProperty({ description: '"unknown" when no registry could say.' }) latestVersion!: string;
  @ApiProperty({ description: 'Of this version; "unknown" when no registry could say.' }) license!: string;
  @ApiProperty({ type: String, nullable: true }) deprecated!: string | null;
  @ApiProperty({
    type: [VulnerabilityDto],
    description:
      'Of this version. Where the registry names none, or only a placeholder, the malware recorded for any version.',
  })
  vulnerabilities!: readonly Vulnerability[];
  @ApiProperty({ type: SimilarNameDto, nullable: true }) typosquatWarning!: SimilarNameDto | null;
  @ApiProperty({ description: 'False when something may be missing; `warnings` says what.' }) complete!: boolean;
  @ApiProperty({ type: [WarningDto] }) warnings!: readonly Warning[];
  @ApiProperty({ type: AdvisoryStatusDto }) advisories!: AdvisoryStatus;
}
