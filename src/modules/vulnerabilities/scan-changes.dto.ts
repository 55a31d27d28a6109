import { ApiProperty } from '@nestjs/swagger';
import { SEVERITIES, type Severity } from '../../core/model/vulnerability.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import type { FindingRef, ScanChanges } from '../../core/exposure/finding.js';

export class FindingRefDto implements FindingRef {
  @ApiProperty({ description: "The advisory's id." }) id!: string;
  @ApiProperty({ enum: SEVERITIES }) severity!: Severity;
  @ApiProperty() summary!: string;
  @ApiProperty({ enum: ECOSYSTEMS }) ecosystem!: Ecosystem;
  @ApiProperty() package!: string;
  @ApiProperty() version!: string;
  @ApiProperty({ description: 'Empty when no fix exists.' }) fixedVersion!: string;
}

export class ScanChangesDto implements ScanChanges {
  @ApiProperty({ type: [FindingRefDto], description: 'Opened or reopened since the previous scan.' })
  new!: FindingRefDto[];

  @ApiProperty({ type: [FindingRefDto] }) fixed!: FindingRefDto[];

  @ApiProperty({ type: [FindingRefDto], description: 'Their manifest is no longer scanned, which is no fix.' })
  removed!: FindingRefDto[];
}
