// Stand-in for the EBS CSI driver: a disk for each claim, which it erases once its volume is released under the policy Delete.
const zoneOf = async ({ ec2 }) => `${await ec2.config.region()}a`;

export async function provisioner({ api, aws, settings: { DRIVER = "ebs.csi.aws.com" } }) {
  const [claims, volumes] = await Promise.all(
    ["PersistentVolumeClaim", "PersistentVolume"].map((kind) => api.list("v1", kind)),
  );
  for (const volume of volumes.filter(({ spec }) => spec.csi?.driver === DRIVER)) {
    if (volume.status.phase !== "Released" || volume.spec.persistentVolumeReclaimPolicy !== "Delete") continue;
    if (volume.metadata.deletionTimestamp) continue;
    await aws.ec2.deleteVolume({ VolumeId: volume.spec.csi.volumeHandle });
    await api.delete(volume);
  }
  for (const { metadata, spec } of claims.filter((claim) => !claim.spec.volumeName)) {
    const { namespace, name, uid } = metadata;
    const storageClass = await api.get({
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: spec.storageClassName },
    });
    if (storageClass?.provisioner !== DRIVER || volumes.some((volume) => volume.spec.claimRef?.uid === uid)) continue;
    const { storage } = spec.resources.requests;
    const Tags = Object.entries({
      "ebs.csi.aws.com/cluster": "true",
      CSIVolumeName: `pvc-${uid}`,
      "kubernetes.io/created-for/pvc/namespace": namespace,
      "kubernetes.io/created-for/pvc/name": name,
    }).map(([Key, Value]) => ({ Key, Value }));
    const { VolumeId } = await aws.ec2.createVolume({
      AvailabilityZone: await zoneOf(aws),
      Size: parseInt(storage),
      TagSpecifications: [{ ResourceType: "volume", Tags }],
    });
    await api.apply({
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: `pvc-${uid}`, annotations: { "pv.kubernetes.io/provisioned-by": DRIVER } },
      spec: {
        accessModes: spec.accessModes,
        capacity: { storage },
        claimRef: { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace, name, uid },
        csi: { driver: DRIVER, volumeHandle: VolumeId },
        persistentVolumeReclaimPolicy: storageClass.reclaimPolicy,
        storageClassName: spec.storageClassName,
      },
    });
  }
}
