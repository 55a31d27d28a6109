import { Body, Controller, Post } from '@nestjs/common';
import { ApiProperty, ApiTags } from '@nestjs/swagger';
import { recordActivity } from '../../../platform/activity/activity.entity.js';
import { Endpoint } from '../../../platform/http/endpoint.js';
import { TextField } from '../../../platform/http/fields.js';
import { Creation, type CreationRequest } from '../../../platform/idempotency/creation.js';
import { Idempotency } from '../../../platform/idempotency/idempotency.js';
import { Organization } from '../../../platform/tenancy/organization.entity.js';
import { EmailField, NewPasswordField } from './account-fields.js';
import { MemberDto, viewOfMember } from './member.dto.js';
import { addMember } from './members.service.js';
import { hashPassword } from './password.js';

class CreateOrganizationDto {
  @TextField() name!: string;
  @EmailField() ownerEmail!: string;
  @NewPasswordField() ownerPassword!: string;
}

class OrganizationDto {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ format: 'date-time' }) createdAt!: string;
  @ApiProperty() owner!: MemberDto;
}

@ApiTags('Access')
@Controller('api/organizations')
export class OrganizationsController {
  constructor(private readonly idempotency: Idempotency) {}

  @Post()
  @Endpoint({
    summary: 'Create an organization and its first owner',
    access: 'instance-admin',
    status: 201,
    returns: OrganizationDto,
    idempotent: true,
    errors: { 409: 'The email is taken, or the idempotency key was used for another request.' },
  })
  async createOrganization(
    @Creation() creation: CreationRequest,
    @Body() { name, ownerEmail: email, ownerPassword }: CreateOrganizationDto,
  ): Promise<OrganizationDto> {
    const { answer } = await this.idempotency.once(creation, {
      prepare: () => hashPassword(ownerPassword),
      create: async (em, passwordHash) => {
        const { id, createdAt } = em.create(Organization, { name });
        await em.flush();
        const founder = { ...creation.caller, organizationId: id };
        for (const actor of [creation.caller, founder]) recordActivity(em, actor, 'organization.created', { id, name });
        const owner = await addMember(em, founder, { email, role: 'owner', passwordHash });
        return { id, name, createdAt: createdAt.toISOString(), owner: viewOfMember(owner) };
      },
    });
    return answer;
  }
}
