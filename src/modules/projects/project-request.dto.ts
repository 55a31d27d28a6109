import { OmitType, PickType } from '@nestjs/swagger';
import type { Exclude } from '../../core/model/audit-result.js';
import { EXCLUDE_LIMITS } from '../../core/policy/excludes.js';
import { ChoiceField, ObjectField, TextField } from '../../platform/http/fields.js';
import { PageQuery } from '../../platform/http/paging.js';
import { AuditRequestDto, LicensePolicyDto } from '../audit/audit-request.dto.js';
import { SCHEDULES, type Schedule } from './schedule.js';

export const MAX_REF_LENGTH = 255;

export class ManifestDto extends PickType(AuditRequestDto, ['filename', 'content', 'manifests', 'files']) {}

export class LinkRepositoryDto {
  @TextField({ max: 2000, example: 'https://git.example/acme/shop.git' })
  url!: string;

  @TextField({ nullable: true, max: MAX_REF_LENGTH, description: "The repository's default branch unless given." })
  branch?: string | null;

  @TextField({
    nullable: true,
    max: 4096,
    description: 'Never returned. Kept while the URL names the same repository.',
  })
  token?: string | null;
}

export class ExcludeDto implements Exclude {
  @TextField({
    max: EXCLUDE_LIMITS.pathLength,
    example: 'test/fixtures',
    description: "A glob, from the project's root.",
  })
  path!: string;

  @TextField({ max: EXCLUDE_LIMITS.reasonLength, example: 'never installed' })
  reason!: string;
}

export class CreateProjectDto {
  @TextField({ example: 'shop', description: 'Unique in the organization.' })
  name!: string;

  @ObjectField(LinkRepositoryDto, { nullable: true })
  repository?: LinkRepositoryDto | null;

  @ObjectField(ManifestDto, { nullable: true, description: 'Scanned while no repository is linked.' })
  manifest?: ManifestDto | null;

  @TextField({ nullable: true, max: MAX_REF_LENGTH, description: 'The ref whose scans change the findings.' })
  defaultRef?: string | null;

  @TextField({ nullable: true, example: 'net8.0' })
  targetFramework?: string | null;

  @ObjectField(LicensePolicyDto, { nullable: true })
  licensePolicy?: LicensePolicyDto | null;

  @ObjectField(ExcludeDto, {
    nullable: true,
    list: { max: EXCLUDE_LIMITS.count },
    description: 'What every scan leaves out. Setting it needs projects.write.',
  })
  exclude?: ExcludeDto[] | null;

  @ChoiceField(SCHEDULES, { nullable: true })
  schedule?: Schedule | null;
}

export class ChangeProjectDto extends OmitType(CreateProjectDto, ['name']) {
  @TextField({ optional: true })
  name?: string;
}

export class ProjectsQuery extends PageQuery {
  @TextField({ optional: true, description: 'The exact name.' })
  name?: string;
}
