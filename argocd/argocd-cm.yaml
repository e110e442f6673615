apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  # Azure Service Operator keeps retrying at the severities Info and Warning, and Degraded would fail the sync.
  resource.customizations.health.managedidentity.azure.com_UserAssignedIdentity: &ready |
    local conditions = obj.status and obj.status.conditions or {}
    for _, condition in ipairs(conditions) do
      local current = condition.observedGeneration == nil or condition.observedGeneration == obj.metadata.generation
      if condition.type == "Ready" and current then
        local status = "Progressing"
        if condition.status == "True" then
          status = "Healthy"
        elseif condition.severity == "Error" then
          status = "Degraded"
        end
        return {status = status, message = condition.message or condition.reason}
      end
    end
    return {status = "Progressing", message = "Waiting for Azure Service Operator"}
  resource.customizations.health.managedidentity.azure.com_FederatedIdentityCredential: *ready
