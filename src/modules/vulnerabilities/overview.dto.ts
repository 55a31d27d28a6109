import { ApiProperty } from '@nestjs/swagger';
import { AdvisoryStatusDto } from '../advisories/advisory.dto.js';
import { ProjectFindingDto } from './finding.dto.js';

const WHOLE = { type: 'integer' } as const;
const MEAN = { type: Number, nullable: true };

export class BySeverityDto {
  @ApiProperty(WHOLE) critical!: number;
  @ApiProperty(WHOLE) high!: number;
  @ApiProperty(WHOLE) moderate!: number;
  @ApiProperty(WHOLE) low!: number;
}

export class FindingCountsDto extends BySeverityDto {
  @ApiProperty(WHOLE) total!: number;
}

class ProjectCountsDto {
  @ApiProperty(WHOLE) total!: number;
  @ApiProperty(WHOLE) unscanned!: number;
  @ApiProperty({ ...WHOLE, description: 'Their last scan was incomplete or failed.' }) incomplete!: number;
  @ApiProperty({ ...WHOLE, description: 'Still to be matched against the latest sync.' }) outdated!: number;
}

class SummaryWarningDto {
  @ApiProperty() code!: string;
  @ApiProperty() message!: string;
}

export class VulnerabilitySummaryDto extends FindingCountsDto {
  @ApiProperty(WHOLE) malicious!: number;

  @ApiProperty({ ...WHOLE, nullable: true, description: 'Null while its feed has never loaded.' })
  knownExploited!: number | null;

  @ApiProperty({ ...WHOLE, description: 'Open, but left out of the other counts.' }) suppressed!: number;
  @ApiProperty({ description: 'False when vulnerabilities may be missing.' }) complete!: boolean;
  @ApiProperty({ type: [SummaryWarningDto], description: 'Why they may be.' }) warnings!: SummaryWarningDto[];
  @ApiProperty() projects!: ProjectCountsDto;
  @ApiProperty() advisories!: AdvisoryStatusDto;
}

class TrendDayDto extends FindingCountsDto {
  @ApiProperty({ format: 'date', description: 'In UTC.' }) date!: string;
}

export class TrendDto {
  @ApiProperty({ type: [TrendDayDto], description: 'Oldest first, and none before the first finding.' })
  days!: TrendDayDto[];
}

class AgeBucketDto extends FindingCountsDto {
  @ApiProperty({ example: '8-30' }) label!: string;
  @ApiProperty(WHOLE) fromDays!: number;
  @ApiProperty({ ...WHOLE, nullable: true }) toDays!: number | null;
}

class MeanDaysDto {
  @ApiProperty(MEAN) critical!: number | null;
  @ApiProperty(MEAN) high!: number | null;
  @ApiProperty(MEAN) moderate!: number | null;
  @ApiProperty(MEAN) low!: number | null;
}

export class AgingDto {
  @ApiProperty({ type: [AgeBucketDto] }) buckets!: AgeBucketDto[];
  @ApiProperty({ type: [ProjectFindingDto], description: 'Up to ten, oldest first.' }) oldest!: ProjectFindingDto[];
  @ApiProperty() overdue!: FindingCountsDto;
  @ApiProperty({ description: 'In days.' }) deadlines!: BySeverityDto;
  @ApiProperty({ ...MEAN, description: 'Null until something has been fixed.' }) meanDaysToFix!: number | null;
  @ApiProperty() meanDaysToFixBySeverity!: MeanDaysDto;
  @ApiProperty() fixed!: FindingCountsDto;
}
