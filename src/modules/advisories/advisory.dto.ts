import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import {
  SEVERITIES,
  type AdvisoryStatus,
  type FeedStatus,
  type Severity,
  type Vulnerability,
} from '../../core/model/vulnerability.js';

class FeedStatusDto implements FeedStatus {
  @ApiProperty() name!: string;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) syncedAt!: string | null;
  @ApiProperty({ type: String, nullable: true, description: 'Why the last sync failed.' }) error!: string | null;

  @ApiPropertyOptional({ type: 'integer', description: 'How many records could not be read, if any.' })
  skipped?: number;
}

export class AdvisoryStatusDto implements AdvisoryStatus {
  @ApiProperty({ enum: ['starter', 'osv'], description: '`osv` once both ecosystems have loaded.' })
  source!: AdvisoryStatus['source'];

  @ApiProperty({ type: 'integer' }) count!: number;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) newestAt!: string | null;
  @ApiProperty({ type: [FeedStatusDto] }) feeds!: readonly FeedStatus[];
}

class CvssDto {
  @ApiProperty() score!: number;
  @ApiProperty() vector!: string;
}

export class VulnerabilityDto implements Vulnerability {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: SEVERITIES }) severity!: Severity;

  @ApiPropertyOptional({ type: Boolean, description: 'The advisory has neither a label nor a CVSS vector.' })
  severityAssumed?: true;

  @ApiProperty() summary!: string;
  @ApiProperty({ description: 'Empty when no fix exists.' }) fixedVersion!: string;
  @ApiProperty({ type: [String] }) aliases!: readonly string[];
  @ApiProperty({ type: CvssDto, nullable: true }) cvss!: CvssDto | null;
  @ApiProperty({ type: [String] }) cwes!: readonly string[];
  @ApiProperty() url!: string;
  @ApiProperty() malicious!: boolean;

  @ApiProperty({ type: Boolean, nullable: true, description: 'Null while its feed has never loaded.' })
  knownExploited!: boolean | null;

  @ApiProperty({
    type: Number,
    nullable: true,
    description: 'The highest EPSS probability of its ids, if any is known.',
  })
  epss!: number | null;
}
