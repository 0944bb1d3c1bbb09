/* pg_empty.c: pg_catalog's views of things that pxq does not have. Clients join them anyway. */
#include "coordinator/views/catalog_view.h"

#define NO_ROWS "Always empty."

static const CatalogView views[] = {
    {"pg_auth_members", 1261, "roleid:oid member:oid grantor:oid admin_option:bool", NULL, NO_ROWS},
    {"pg_description", 2609, "objoid:oid classoid:oid objsubid:int4 description:text", NULL,
     NO_ROWS},
    {"pg_enum", 3501, "oid:oid enumtypid:oid enumsortorder:real enumlabel:text", NULL, NO_ROWS},
    {"pg_inherits", 2611, "inhrelid:oid inhparent:oid inhseqno:int4 inhdetachpending:bool", NULL,
     NO_ROWS},
    {"pg_opclass", 2616,
     "oid:oid opcmethod:oid opcname:text opcnamespace:oid opcowner:oid opcfamily:oid "
     "opcintype:oid opcdefault:bool opckeytype:oid",
     NULL, NO_ROWS},
    {"pg_policy", 3256,
     "oid:oid polname:text polrelid:oid polcmd:text polpermissive:bool polroles:oid[] "
     "polqual:text polwithcheck:text",
     NULL, NO_ROWS},
    {"pg_publication", 6104,
     "oid:oid pubname:text pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool "
     "pubdelete:bool pubtruncate:bool pubviaroot:bool",
     NULL, NO_ROWS},
    {"pg_publication_namespace", 6237, "oid:oid pnpubid:oid pnnspid:oid", NULL, NO_ROWS},
    {"pg_publication_rel", 6106, "oid:oid prpubid:oid prrelid:oid prqual:text prattrs:int2[]", NULL,
     NO_ROWS},
    {"pg_sequence", 2224,
     "seqrelid:oid seqtypid:oid seqstart:int8 seqincrement:int8 seqmax:int8 seqmin:int8 "
     "seqcache:int8 seqcycle:bool",
     NULL, NO_ROWS},
    {"pg_statistic_ext", 3381,
     "oid:oid stxrelid:oid stxname:text stxnamespace:oid stxowner:oid stxstattarget:int4 "
     "stxkeys:int2[] stxkind:text[] stxexprs:text",
     NULL, NO_ROWS},
    {"pg_tablespace", 1213, "oid:oid spcname:text spcowner:oid spcacl:text[] spcoptions:text[]",
     NULL, NO_ROWS},
    {"pg_trigger", 2620,
     "oid:oid tgrelid:oid tgparentid:oid tgname:text tgfoid:oid tgtype:int2 tgenabled:text "
     "tgisinternal:bool tgconstrrelid:oid tgconstrindid:oid tgconstraint:oid tgdeferrable:bool "
     "tginitdeferred:bool tgnargs:int2 tgattr:int2[] tgargs:text tgqual:text tgoldtable:text "
     "tgnewtable:text",
     NULL, NO_ROWS},
};

const CatalogFamily pg_empty_views = {views, COUNT_OF(views)};
