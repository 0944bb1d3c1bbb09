/* pg_empty.c: pg_catalog's views of things that pxq does not have. Clients join them anyway. */
#include "coordinator/views/catalog_view.h"

static const CatalogView views[] = {
    {"pg_attrdef", 2604, "oid:oid adrelid:oid adnum:int2 adbin:text", NULL},
    {"pg_auth_members", 1261, "roleid:oid member:oid grantor:oid admin_option:bool", NULL},
    {"pg_constraint", 2606,
     "oid:oid conname:text connamespace:oid contype:text condeferrable:bool condeferred:bool "
     "convalidated:bool conrelid:oid contypid:oid conindid:oid conparentid:oid confrelid:oid "
     "confupdtype:text confdeltype:text confmatchtype:text conislocal:bool coninhcount:int4 "
     "connoinherit:bool conkey:int2[] confkey:int2[] conpfeqop:oid[] conppeqop:oid[] "
     "conffeqop:oid[] confdelsetcols:int2[] conexclop:oid[] conbin:text",
     NULL},
    {"pg_description", 2609, "objoid:oid classoid:oid objsubid:int4 description:text", NULL},
    {"pg_enum", 3501, "oid:oid enumtypid:oid enumsortorder:real enumlabel:text", NULL},
    {"pg_index", 2610,
     "indexrelid:oid indrelid:oid indnatts:int2 indnkeyatts:int2 indisunique:bool "
     "indnullsnotdistinct:bool indisprimary:bool indisexclusion:bool indimmediate:bool "
     "indisclustered:bool indisvalid:bool indcheckxmin:bool indisready:bool indislive:bool "
     "indisreplident:bool indkey:int2[] indcollation:oid[] indclass:oid[] indoption:int2[] "
     "indexprs:text indpred:text",
     NULL},
    {"pg_inherits", 2611, "inhrelid:oid inhparent:oid inhseqno:int4 inhdetachpending:bool", NULL},
    {"pg_policy", 3256,
     "oid:oid polname:text polrelid:oid polcmd:text polpermissive:bool polroles:oid[] "
     "polqual:text polwithcheck:text",
     NULL},
    {"pg_publication", 6104,
     "oid:oid pubname:text pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool "
     "pubdelete:bool pubtruncate:bool pubviaroot:bool",
     NULL},
    {"pg_publication_namespace", 6237, "oid:oid pnpubid:oid pnnspid:oid", NULL},
    {"pg_publication_rel", 6106, "oid:oid prpubid:oid prrelid:oid prqual:text prattrs:int2[]",
     NULL},
    {"pg_statistic_ext", 3381,
     "oid:oid stxrelid:oid stxname:text stxnamespace:oid stxowner:oid stxstattarget:int4 "
     "stxkeys:int2[] stxkind:text[] stxexprs:text",
     NULL},
    {"pg_tablespace", 1213, "oid:oid spcname:text spcowner:oid spcacl:text[] spcoptions:text[]",
     NULL},
    {"pg_trigger", 2620,
     "oid:oid tgrelid:oid tgparentid:oid tgname:text tgfoid:oid tgtype:int2 tgenabled:text "
     "tgisinternal:bool tgconstrrelid:oid tgconstrindid:oid tgconstraint:oid tgdeferrable:bool "
     "tginitdeferred:bool tgnargs:int2 tgattr:int2[] tgargs:text tgqual:text tgoldtable:text "
     "tgnewtable:text",
     NULL},
};

const CatalogFamily pg_empty_views = {views, COUNT_OF(views)};
