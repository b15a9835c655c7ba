#include "record/perf_proto.h"

#include "base/util.h"

/* By bit, the number of the field that holds it; 0 for none. */
static const uint8_t flag_fields[] = { 8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18,
				       19, 20, 21, 22, 0,  0,  24, 25, 26, 27, 36,
				       37, 38, 39, 42, 43, 44, 45, 0,  0,  0,  46 };

static const ProtobufCFieldDescriptor *field_of(size_t bit)
{
	return protobuf_c_message_descriptor_get_field(&sm__quipper__attr__descriptor,
						       flag_fields[bit]);
}

static protobuf_c_boolean *member(const Sm__Quipper__Attr *attr, unsigned offset)
{
	return (protobuf_c_boolean *)((char *)attr + offset);
}

uint64_t sm_proto_flags(const Sm__Quipper__Attr *attr)
{
	uint64_t flags = (uint64_t)(attr->precise_ip & 3) << SM_ATTR_PRECISE_IP;
	for (size_t bit = 0; bit < SM_COUNT_OF(flag_fields); bit++)
		if (flag_fields[bit] && *member(attr, field_of(bit)->offset))
			flags |= UINT64_C(1) << bit;
	return flags;
}

void sm_proto_set_flags(Sm__Quipper__Attr *attr, uint64_t flags)
{
	attr->has_precise_ip = true;
	attr->precise_ip = flags >> SM_ATTR_PRECISE_IP & 3;
	for (size_t bit = 0; bit < SM_COUNT_OF(flag_fields); bit++) {
		if (!flag_fields[bit])
			continue;
		*member(attr, field_of(bit)->quantifier_offset) = true;
		*member(attr, field_of(bit)->offset) = (flags >> bit & 1) != 0;
	}
}

Sm__Quipper__Text **sm_proto_string(Sm__Quipper__Strings *strings, unsigned feature)
{
	switch (feature) {
	case SM_FEATURE_HOSTNAME:
		return &strings->hostname;
	case SM_FEATURE_OSRELEASE:
		return &strings->release;
	case SM_FEATURE_VERSION:
		return &strings->version;
	case SM_FEATURE_ARCH:
		return &strings->arch;
	case SM_FEATURE_CPUDESC:
		return &strings->cpu_description;
	case SM_FEATURE_CPUID:
		return &strings->cpu_id;
	default:
		return NULL;
	}
}
