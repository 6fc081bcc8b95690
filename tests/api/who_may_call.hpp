// Who may call each route.
#pragma once

#include <string_view>
#include <vector>

namespace sublet {

// Written out by hand, so that it is a check on the declarations and not a copy of them.
// "anybody" needs no credentials, and "people" is anyone signed in, but no key.
using Table = std::vector<std::pair<std::string_view, std::string_view>>;
constexpr std::string_view kOpenOnBoth =
    "getHealth getOpenApi getStorefront getLogo getInvoiceKey getSession signIn giveCode signOut "
    "requestReset resetPassword "
    "startOidc signInWithOidc beginCliLogin collectCliKey previewInvitation acceptInvitation";
constexpr std::string_view kPersonal =
    "changeProfile changePassword beginTotp confirmTotp removeTotp renewRecoveryCodes listSessions "
    "closeSession "
    "previewCliLogin approveCliLogin";
constexpr std::string_view kAdministration =
    "setAccess removeMember listInvitations invite withdrawInvitation listApiKeys createApiKey "
    "revokeApiKey listWebhooks "
    "createWebhook removeWebhook pingWebhook listDeliveries listAuditEntries exportAuditLog";
constexpr std::string_view kBooks =
    "listInvoices getInvoice getInvoiceEvidence listLineEvents getSettlement listOpenInvoices "
    "listCreditNotes getCreditNote getInvoicePdf getCreditNotePdf exportInvoice exportInvoiceFocus "
    "exportCreditNoteFocus exportInvoiceRegister exportLedger listPayments getPayment "
    "getBillingAccount";

constexpr std::string_view kFittingLists =
    "listNetworks listSecurityGroups listAddresses listVolumes listCopies listBuckets "
    "listWipeReceipts";

constexpr std::string_view kSupply =
    "listPriceGuides getSupplier listSuppliedNodes getSuppliedNode listEarnings listPayouts "
    "getPayout getPayoutEvidence";

const Table kTenantRoutes{
    {"anybody", kOpenOnBoth},
    {"anybody", "listOffers listSupportTiers signUp verifySignUp takeStripeEvent"},
    {"people", kPersonal},
    {"people", "foundOrganisation switchOrganisation"},
    {"owner admin member billing viewer",
     "getAccount getBalance getUsage exportUsage listPromotions listBudgets listProjects "
     "listTemplates listMembers"},
    {"owner admin member viewer",
     "listLeases getLease getLeaseTimeline getLeaseLogs getGpuUse listSshKeys getAvailability "
     "getQuote getCalendar listOutages listReceipts"},
    {"owner admin member",
     "orderLease extendLease setRenewal stopLease startLease terminateLease openTerminal openPort "
     "addSshKey removeSshKey resetGpus replaceLease setOnFault"},
    {"owner admin member billing viewer", "listStorageClasses listServicePrices"},
    {"owner admin member viewer", kFittingLists},
    {"owner admin member viewer",
     "getNetwork listNetworkMembers getSecurityGroup getVolume getCopy getBucket listObjectKeys "
     "getObjectKey"},
    {"owner admin member",
     "createNetwork removeNetwork createSecurityGroup setGroupRules removeSecurityGroup "
     "setLeaseGroups reserveAddress "
     "pointAddress releaseAddress createVolume changeVolume removeVolume setLeaseVolumes "
     "createSnapshot createBackup "
     "restoreSnapshot removeCopy createBucket changeBucket removeBucket createObjectKey "
     "revokeObjectKey"},
    {"owner admin member viewer", "listClusterVersions listClusters getCluster"},
    {"owner admin member",
     "createCluster addWorkerPool scaleWorkerPool dropWorker removeWorkerPool makeKubeconfig "
     "backUpCluster upgradeCluster restoreCluster deleteCluster"},
    {"owner admin member billing viewer", "listModelOffers getTokenUsage"},
    {"owner admin member viewer",
     "listEndpoints getEndpoint listFiles getFile listBatches getBatch getManifest"},
    {"owner admin member",
     "createEndpoint changeEndpoint removeEndpoint removeFile createBatch cancelBatch"},
    {"owner admin member viewer",
     "listImages getImage listStandardImages lambdaListTypes lambdaListInstances lambdaGetInstance "
     "lambdaListKeys "
     "lambdaListFileSystems lambdaListImages lambdaListRules lambdaGetGlobalRuleset "
     "lambdaListRulesets lambdaGetRuleset"},
    {"owner admin member",
     "rebootLease reinstallLease lambdaRenameInstance lambdaLaunch lambdaRestart lambdaTerminate "
     "lambdaAddKey "
     "lambdaRemoveKey lambdaCreateFileSystem lambdaRemoveFileSystem lambdaSetRules "
     "lambdaChangeGlobalRuleset "
     "lambdaCreateRuleset lambdaChangeRuleset lambdaRemoveRuleset"},
    {"owner admin", "addImage deprecateImage removeImage lambdaListAuditEvents"},
    {"anybody", "searchListings getMarketTerms"},
    {"owner admin billing", kSupply},
    {"owner admin",
     "applyToSupply addSuppliedNode renewJoinCommand verifySuppliedNode listSuppliedNode "
     "withdrawSuppliedNode removeSuppliedNode"},
    {"owner admin member viewer", "listReplacements getSpareCapacity"},
    {"owner admin member", "reorderLease relistLease withdrawRelisting"},
    {"owner admin billing", kBooks},
    {"owner admin billing",
     "setBillingDetails setBillingAlerts setBudget createCheckout disputeInvoice"},
    {"owner admin member billing", "listTickets getTicket openTicket replyToTicket resolveTicket"},
    {"owner admin", kAdministration},
    {"owner admin", "createProject setProjectQuota setTokenLimits"}};
const Table kOperatorRoutes{
    {"anybody", kOpenOnBoth},
    {"people", kPersonal},
    {"admin support finance",
     "getMetrics getOverview getCapacity getFleetMap listNodes getNode getAttribution listOffers "
     "listTemplates "
     "listSupportTiers listMembers "
     "listOrganisations getOrganisation getBalance getUsage listTenantMembers listTenantKeys "
     "listLeases getLease getLeaseTimeline "
     "listTickets getTicket listPromotions listBudgets listCloses getSeller listTaxRates "
     "listPrices "
     "listCustomerOffers getCapacityAccounts exportCapacityAccounts listReconciliations "
     "listInventory getAvailability getQuote getCalendar listPools getDemand listMaintenance "
     "getSupportTime getSignUpPolicy listOutages listReceipts listRepairs getRepair getAutomation "
     "listBaselines getOperations listServers getLaunchChecklist"},
    {"admin support",
     "createOrganisation changeOrganisation changeQuota approveOrganisation suspendOrganisation "
     "resumeOrganisation "
     "terminateLease changeNode replyToTicket reachMilestone logTime setHeadroom planMaintenance "
     "drainNode cancelMaintenance getRepairBundle actOnRepair openRepair setAutomation"},
    {"admin support finance", kFittingLists},
    {"admin support finance", "listStorageClasses listServicePrices listAddressPools"},
    {"admin support finance", "listModels getModel getModelFigures getTokenUsage"},
    {"admin", "createModel changeModel removeModel deleteCluster"},
    {"admin support finance", "listClusterVersions listClusters getCluster"},
    {"admin support finance",
     "listImages getImage listStandardImages listMetal getMetal listMetalBaselines"},
    {"admin",
     "addImage deprecateImage removeImage enrolMetal retryMetal setMetalUse revealBmcPassword "
     "setMetalBaseline"},
    {"admin finance", "setServicePrice"},
    {"admin", "addAddressPool removeAddressPool"},
    {"admin support finance", kSupply},
    {"admin support finance",
     "searchListings getMarketTerms listSuppliers listPayoutRuns listPartners listSources "
     "getMarketMetrics"},
    {"admin finance",
     "changeSupplier runPayouts exportBankFile changePartner getAnalytics exportAnalytics "
     "listAcquisitionSpend setAcquisitionSpend"},
    {"admin", "addPartner addSource changeSource"},
    {"admin support finance", kBooks},
    {"admin finance",
     "createOffer changeOffer postCredit postFee issueInvoice issueCreditNote closeDispute "
     "closeMonth "
     "changeContract setBillingDetails recordTransfer recordRefund orderLease extendLease "
     "setRenewal setSeller setTaxRate "
     "removeTaxRate getCosts setCosts recordUsage importPrices importCosts importInventory "
     "reconcileDay "
     "removeInventoryEntry getEconomics planCapacity"},
    {"admin", kAdministration},
    {"admin",
     "createJoinToken revokeNode removeServer removeNode wipeUnknownWorkload createTemplate "
     "replaceTemplate removeTemplate "
     "createSupportTier "
     "replaceSupportTier removeSupportTier setBrand setLogo setSignUpPolicy listMail sendTestMail "
     "removeStaffTotp "
     "removeTenantTotp inviteTenantMember createTenantKey revokeTenantKey setBaseline"}};

}  // namespace sublet
