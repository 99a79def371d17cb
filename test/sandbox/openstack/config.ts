// Each service's configuration. Paths that reach a database are relative, so that its folder can be copied.
const database = (file) => ({ connection: `sqlite:///${file}?timeout=60`, sqlite_synchronous: false });
const unlimited = (...names) => Object.fromEntries(names.map((name) => [name, -1]));
const INTERNAL = { endpoint_type: "internalURL" };

const sectionsOf = (login, isNew) => ({
  keystone: {
    identity: { password_hash_rounds: 4 },
    fernet_tokens: { key_repository: "keys" },
    fernet_receipts: { key_repository: "keys" },
    credential: { key_repository: "keys" },
    cache: { backend: "dogpile.cache.memory" },
  },
  neutron: {
    DEFAULT: {
      core_plugin: "ml2",
      service_plugins: "router,trunk",
      dhcp_agent_notification: false,
      router_auto_schedule: false,
      notify_nova_on_port_status_changes: false,
      notify_nova_on_port_data_changes: false,
    },
    ml2: {
      type_drivers: "flat,vxlan",
      tenant_network_types: "vxlan",
      mechanism_drivers: "openvswitch",
      extension_drivers: "port_security",
    },
    ml2_type_vxlan: { vni_ranges: "1:200" },
    quotas: { quota_driver: "neutron.db.quota.driver_null.DbQuotaDriverNull", track_quota_usage: false },
  },
  octavia: {
    service_auth: login,
    neutron: INTERNAL,
    oslo_messaging: { topic: "octavia" },
    task_flow: { engine: "serial" },
    controller_worker: {
      amphora_driver: "amphora_noop_driver",
      compute_driver: "compute_noop_driver",
      image_driver: "image_noop_driver",
      network_driver: "allowed_address_pairs_driver",
      client_ca: "ca.pem",
    },
    certificates: {
      cert_manager: "local_cert_manager",
      ca_certificate: "ca.pem",
      ca_private_key: "ca.key",
      ca_private_key_passphrase: "amphora",
    },
  },
  placement: { placement_database: { ...database("db.sqlite"), sync_on_startup: isNew } },
  glance: { glance_store: { filesystem_store_datadir: "images" } },
  nova: {
    DEFAULT: { compute_driver: "fake.FakeDriver", vif_plugging_timeout: 0, periodic_enable: false },
    neutron: login,
    placement: login,
    cinder: { ...login, catalog_info: "volumev3::internalURL" },
    service_user: { ...login, send_service_user_token: true },
    api_database: database("api.sqlite"),
    vnc: { enabled: false },
    quota: { driver: "nova.quota.NoopQuotaDriver" },
  },
  cinder: {
    DEFAULT: {
      resource_query_filters_file: "filters.json",
      enabled_backends: "fake",
      scheduler_driver_init_wait_time: 1,
      ...unlimited("quota_volumes", "quota_snapshots"),
    },
    fake: { volume_driver: "cinder.tests.fake_driver.FakeLoggingVolumeDriver", target_helper: "fake" },
  },
});

/** Without these, Cinder ignores every filter that a member sends. */
export const CINDER_FILTERS = {
  volume: ["name", "status", "metadata"],
  snapshot: ["name", "status", "volume_id", "metadata"],
};

export function configOf(service, { dir, authUrl, isNew }) {
  const login = {
    auth_type: "password",
    auth_url: authUrl,
    username: "service",
    password: "service",
    project_name: "service",
    user_domain_id: "default",
    project_domain_id: "default",
    region_name: "RegionOne",
  };
  const common = {
    DEFAULT: {
      host: "sandbox",
      transport_url: "fake:/",
      state_path: dir,
      auth_strategy: "keystone",
      // A service that has not reported for a while, on a busy machine, still counts as up.
      service_down_time: 86_400,
      report_interval: 3600,
      rpc_response_timeout: 300,
    },
    database: database("db.sqlite"),
    oslo_concurrency: { lock_path: dir },
    keystone_authtoken: {
      ...login,
      www_authenticate_uri: authUrl,
      service_token_roles: "admin",
      service_token_roles_required: true,
    },
  };
  return [common, sectionsOf(login, isNew)[service]]
    .flatMap(Object.entries)
    .flatMap(([section, values]) => [`[${section}]`, ...Object.entries(values).map((pair) => pair.join("="))])
    .join("\n");
}
