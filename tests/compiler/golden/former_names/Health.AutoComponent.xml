<Component Name="Health" Namespace="Game" FormerName="Life Prototype::Life">
    <ArchetypeProperty Type="float" Name="MaxHitPoints" FormerName="MaxHp"/>
    <NetworkProperty Type="float" Name="HitPoints" FormerName="Hp Type"
                     ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="Hit" Name="LastHit" IsSaved="false"
                     ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkInput Type="bool" Name="Block" FormerName="Parry"/>
    <RemoteProcedure Name="Heal" FormerName="Cure" InvokeFrom="Server" HandleOn="Authority">
        <Param Type="float" Name="Amount" FormerName="To"/>
    </RemoteProcedure>
</Component>
